select * from staffing
