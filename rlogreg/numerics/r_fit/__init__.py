"""R's logistic fit, made fast without changing a bit."""
