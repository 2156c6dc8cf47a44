"""The artifact store: versions, manifests, locks and safe loading."""
