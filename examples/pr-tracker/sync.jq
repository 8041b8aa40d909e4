# Turns what GitHub says about the pull request $pr into lines for `recall batch`.

def check_status:
  ([.conclusion, .state] | map(select(. != null and . != "")) | first // "PENDING") as $result
  | if $result | IN("SUCCESS", "NEUTRAL", "SKIPPED") then "success"
    elif $result | IN("PENDING", "EXPECTED") then "running"
    else "failing" end;

# Only a child that is new gets a status, so one that was acted on stays so.
def put($collection; $known; $status):
  (.id | tostring) as $id
  | ["child", "put", "pr", $pr, $collection, $id,
     "author=\((.author // .user).login)", "body=\(.body // "")"]
    + if $known | any(.id == $id) then [] else ["--status=\($status)"] end;

. as [$view, $pages, $entities, $comments, $reviews]
| ($entities | map(select(.id == $pr)) | first.attrs.head_sha) as $old_head
| (select($old_head != null and $old_head != $view.headRefOid)
   | ("comments", "reviews", "checks") | ["child", "supersede", "pr", $pr, .]),
  ["set", "add", "seen-prs", $pr],
  ["ent", "put", "pr", $pr,
   "head_sha=\($view.headRefOid)", "title=\($view.title)", "state=\($view.state | ascii_downcase)"],
  (($view.comments[], $pages[][]) | put("comments"; $comments; "pending")),
  ($view.reviews[]
   | put("reviews"; $reviews; if .state == "APPROVED" then "approved" else "pending" end)),
  (($view.statusCheckRollup // [])[]
   | ([.workflowName, .name, .context] | map(select(. != null and . != "")) | join("/")) as $name
   | ["child", "put", "pr", $pr, "checks", "--status=\(check_status)", "--", $name])
