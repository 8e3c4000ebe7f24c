"""Words, rounds and describes plots. It computes no statistic, sees no dataset and knows no file format."""
