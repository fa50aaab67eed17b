"""Tables in: from text and from R's binary files, and the columns that a fit takes from them."""
