from app_fixtures import folder, history, loans, ready

__all__ = ["folder", "history", "loans", "ready"]
