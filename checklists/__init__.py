"""The built-in checklists, as YAML files."""
