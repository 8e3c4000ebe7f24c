"""What an analysis found, as frozen plain values. The results file is these, field for field."""
