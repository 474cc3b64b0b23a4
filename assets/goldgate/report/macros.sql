-- counted(1, 'run') is '1 run', and counted(1200, 'run') is '1,200 runs'.
create macro counted(number, noun) as format('{:,} {}{}', number, noun, if(number = 1, '', 's'));

-- The first three of a list, in words: 'a, b, c and 4 more'.
create macro listed(names) as case
    when len(names) > 3 then format('{} and {} more', array_to_string(names[:3], ', '), len(names) - 3)
    when len(names) > 1 then format('{} and {}', array_to_string(names[:-2], ', '), names[-1])
    else names[1]
end;

create macro day_name(day) as strftime(day, '%-d %B') || if(day > current_date - 300, '', ' ' || year(day));

-- One word of a shell's command, whatever it holds.
create macro shell_word(word) as
    if(regexp_full_match(word, '[\w@%+:,./-]+'), word, '''' || replace(word, '''', '''"''"''') || '''');

-- One of the filters that follow a page's `#`. `queries/run_facts.sql` has the facets.
create macro having_fact(facet, value) as facet || '=' || url_encode(value::text);

-- The filter for one slice of `quality_changes` or `judge_slices`.
create macro having_slice(dimension, slice) as if(
    dimension in ('version', 'category', 'week', 'since'),
    having_fact(dimension, slice),
    having_fact('segment', dimension || ' ' || slice)
);
