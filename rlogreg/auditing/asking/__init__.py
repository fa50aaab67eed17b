"""What an audit is asked for: its options, as arguments or from a file."""
