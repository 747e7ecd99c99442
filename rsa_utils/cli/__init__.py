"""One module per `rsa-book` command."""
