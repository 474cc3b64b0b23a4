from judge_slices where verdict != 'unclear' order by abs(favour) desc
