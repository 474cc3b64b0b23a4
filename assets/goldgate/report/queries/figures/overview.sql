from overview
