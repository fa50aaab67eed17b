"""R's replies kept for later: recordings, and exports that another machine's R completes."""
