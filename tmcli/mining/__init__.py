"""Finds patterns in tokens: sets, phrases, keywords, copies, outliers, trends and links."""
