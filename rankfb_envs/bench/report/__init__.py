"""What results show: their statistics, the page, the figures and the tables."""
