"""Labels on tokens and spans: their features, the chain model, its scores, and relations between spans."""
