"""Tables in; models and predictions in and out."""
