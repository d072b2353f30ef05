"""Is a model any good? Its samples are compared with the data, for grammars and mixtures alike."""
