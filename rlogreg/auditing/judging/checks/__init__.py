"""Checks that need more than a tolerance. Each gives a finding, or an objection in words."""
