"""The Python side that is a team's own port, which runs in a process of its own."""
