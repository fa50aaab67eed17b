"""The methods of R's optim, a file each, and the result that every optimiser gives."""
