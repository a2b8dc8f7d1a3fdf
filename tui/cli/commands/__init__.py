"""One module per command. Each imports the library on use, so that start-up stays quick."""
