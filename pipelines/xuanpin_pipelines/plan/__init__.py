"""From reports to a purchase plan: suppliers, orders, and the best use of a budget."""
