-- Puts v9 before v10. It orders versions that start together, as all do in a file with no dates.
create macro by_numbers(name) as [
    if(regexp_matches(part, '^\d'), lpad(part, 40, '0'), part) for part in regexp_extract_all(name, '\d+|\D+')
];
