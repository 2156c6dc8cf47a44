"""Topic models: each document is a mixture of a few weighted lists of terms."""
