"""One module a command. Each defines ``command``, and the module's name is the command's."""
