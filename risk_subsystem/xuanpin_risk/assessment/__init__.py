"""What a crisis's evidence comes to. Plain rules, which need no negotiation."""
