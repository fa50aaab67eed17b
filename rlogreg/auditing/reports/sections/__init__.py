"""The sections of a report, each made from the record as blocks of plain text."""
