"""Why a model decides as it does: its strongest terms, and each term's share of one decision."""
