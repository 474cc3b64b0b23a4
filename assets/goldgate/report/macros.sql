-- counted(1, 'run') is '1 run', and counted(1200, 'run') is '1,200 runs'.
create macro counted(number, noun) as format('{:,} {}{}', number, noun, if(number = 1, '', 's'));
