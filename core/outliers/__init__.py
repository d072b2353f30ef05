"""Which graphs are odd under a model, and why. ``p_values`` has the idea, and ``api`` the way in."""
