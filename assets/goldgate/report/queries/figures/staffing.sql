from staffing
