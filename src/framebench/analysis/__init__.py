"""From scores to intervals, comparisons and blame."""
