"""From the rows of orders and statements to accounts, learned rates and a decision."""
