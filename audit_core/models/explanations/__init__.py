"""Why a model decides as it does, overall and in single cases."""
