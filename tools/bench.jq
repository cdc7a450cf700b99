# The table of tools/bench. The input has an array of measured ratios for each row.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

def figure:
  if . >= 1e6 then "\(. / 1e4 | round / 100)M"
  elif . >= 1e4 then "\(. / 1e3 | round)k"
  elif . >= 100 then round
  elif . >= 10 then . * 10 | round / 10
  elif . >= 0.1 then . * 100 | round / 100
  else . * 1e4 | round / 1e4 end;

# The repeats of each comparison, in the order in which they were first measured.
def comparisons:
  . as $all | reduce .[]."label" as $name ([]; if index([$name]) then . else . + [$name] end)
  | map(. as $name | $all | map(select(."label" == $name)));

def summary:
  .[0] + {ratio: (map(.ratio) | median), least: (map(.ratio) | min), most: (map(.ratio) | max),
          ours: (map(.ours) | median), theirs: (map(.theirs) | median), count: length,
          reached: (map(.reached // empty) | if length > 0 then median else null end)};

def with_fastest_peer:
  if .[0].peer then
    . + [min_by(.ratio) | ."label" = "\(.title): **the fastest peer**, \(.peer)"
         | .target = .fastest_target]
  else . end;

def verdict:
  if .target == "" then ""
  else (.target[3:] | tonumber) as $goal
  | (if .target[:2] == ">=" then ["≥", .ratio >= $goal] else ["≤", .ratio <= $goal] end)
  | "\(.[0]) \($goal): \(if .[1] then "met" else "**missed**" end)" end;

def line:
  "| \(."label") | \(if .reached then "1:\(.reached | figure)" else "" end)"
  + " | \(.ours | figure) \(.unit) | \(.theirs | figure) \(.unit) | \(.ratio | figure)×"
  + " | \(if .count > 1 then "\(.least | figure)–\(.most | figure) in \(.count)" else "1 run" end)"
  + " | \(verdict) |";

"| Comparison | Range reached | hailstone | The other | Median ratio | Spread | Target |",
"|---|--:|--:|--:|--:|--:|---|",
(.[] | comparisons | map(summary) | with_fastest_peer | .[] | line)
