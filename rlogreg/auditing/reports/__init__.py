"""One record of an audit, and its three forms: JSON, Markdown and HTML."""
