# The mean of `value` in each `group`, named by the group. `sd` is R's own.
group_mean <- function(data) {
  vapply(split(data$value, data$group), mean, numeric(1))
}
