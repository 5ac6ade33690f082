"""Tables as people save them: `grid` reads cells, `cells` types them, `table` finds the header."""
