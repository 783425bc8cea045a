title: Watchbook
# `searched_by` names the column that holds the position of the event whose text is searched.
# A `tallied` facet is for a column that never changes, in a table whose `sort_desc` is a position.
databases:
  diary:
    description: Everything that this diary saw, asked and wrote. The front page explains the tables.
    tables:
      events:
        description: The log. A position leads to the whole event, with its causes and effects.
        sort_desc: position
        searched_by: position
        facets: [tallied: type]
      events_with_text:
        description: The log with each payload's text in place, for export and SQL.
        sort_desc: position
        searched_by: position
      texts:
        description: Each piece of free text, once. An empty body is the tombstone of an erased text.
      entries:
        description: Every revision of every entry, on the branch that wrote it. The id is its number, and the status says whether it stands.
        sort_desc: position
        searched_by: position
        facets: [status, branch, model, checked]
        size: 20
      claims:
        description: Each sentence of each entry, with the checker's verdict and its sources.
        sort_desc: id
        searched_by: id
        facets: [tallied: kind]
      held:
        description: Entries that failed their check or waited for approval. The status says what became of each.
        facets: [status]
        sort_desc: position
        searched_by: position
      reflections:
        description: The mood and photo picked for each entry.
        sort_desc: id
        searched_by: position
      memories:
        description: What each entry said, in short. It is never evidence of what happened.
        sort_desc: id
        searched_by: position
      footage:
        description: Each clip or still that was scanned, with its regions of activity.
        sort_desc: id
        facets: [tallied: camera]
      frames:
        description: Every keyframe. Only the chosen ones are described and told. Search reads their descriptions.
        sort_desc: id
        searched_by: description_id
        facets: [tallied: role, tallied: camera]
      visits:
        description: Each stretch in which something stayed in view. The count is the most at once, and subjects are numbers on the roster.
        sort_desc: start
        facets: [camera]
      detections:
        description: What each look or lesson found in a frame. Those that are believed today are in standing_detections.
        sort_desc: look
      descriptions:
        description: What the vision model said of each frame, and any correction. One with a branch was made for that branch alone.
        sort_desc: id
        searched_by: id
        facets: [tallied: model]
      scores:
        description: "Boredom: how like each frame is to recent ones from the same time of day."
        sort_desc: id
        facets: [tallied: band]
      contexts:
        description: The date, sky, weather and news that each entry was given, and its random seed.
        sort_desc: id
        searched_by: id
      notes:
        description: What the owner told the writer, and when. The story time is where in the story it is heard.
        sort_desc: position
        searched_by: position
      corrections:
        description: The owner's descriptions, which outrank every model's. The id is the frame's.
        searched_by: position
      profiles:
        description: The owner's word on each subject of the roster.
        searched_by: position
      sightings:
        description: Which subject a keeper took a frame to show, and whether it was sure.
        facets: [subject, sure]
      subject_notes:
        description: A keeper's notes on each subject's health and personality.
        sort_desc: id
        searched_by: position
        facets: [kind]
      items:
        description: A keeper's concerns, plans and storylines. A removed row ends one.
        sort_desc: position
        searched_by: position
        facets: [kind]
      requests:
        description: What a keeper asked the owner to buy.
        sort_desc: id
        searched_by: position
        facets: [priority]
      owners_acts:
        description: The owner's approvals, refusals, purchases and donations.
        sort_desc: id
        searched_by: position
        facets: [kind]
      model_calls:
        description: Each call to a model, with its tokens, seconds and US dollars. Search reads prompts and replies.
        sort_desc: id
        searched_by: id
        facets: [tallied: purpose, tallied: model]
      failures:
        description: Each job that was not done, and why.
        sort_desc: id
        searched_by: id
        facets: [step]
      cycles:
        description: Each look through a live camera, with any fault.
        sort_desc: id
        facets: [fault]
      branches:
        description: Each fork, with its parent and the time at which they part.
      dropped_branches:
        description: The branches that the owner dropped. Only the log, and what it cost, still show them.
      tellings:
        description: Each version of a branch's prompts and settings.
        sort_desc: id
        searched_by: id
      effects:
        description: Which event led to which. The id is the cause.
    queries:
      journal:
        title: What did it write?
        description: The latest 30 entries on every branch, up to a day such as 2025-06-14.
        hide_sql: true
        sql: |-
          select e.id as number, e.branch, e.story_time as time, coalesce(f.image, e.image) as image,
                 e.title, e.text, r.mood, iif(e.checked = 'owner', 'the owner', e.model) as writer
          from undropped_entries e
          left join reflections r on r.id = e.position and r.branch = e.branch
            and r.position = (select max(position) from reflections_rows where id = r.id and branch = r.branch)
          left join standing_frames f on f.id = coalesce(r.photo, e.photo)
          where e.story_time < coalesce(day_start(:up_to, 1), '9999') and e.status = 'standing'
          order by e.story_time desc limit 30
      day:
        title: What happened on a day?
        description: What was seen, written, held and noted, and what failed. Give a day such as 2025-06-14 or today, or none for the last.
        hide_sql: true
        sql: |-
          with chosen(day) as (
            select coalesce(nullif(trim(:day), ''), local_day((select max(time) from (
              select max(time) as time from frames union all select max(time) from cycles))),
              local_day((select max(story_time) from entries_rows)), 'today')
          ), span(first, last) as materialized (select day_start(day, 0), day_start(day, 1) from chosen)
          select f.time, 'seen' as kind, f.image, coalesce(c.text, d.text) as what,
                 null as number, null as branch, d.id as event, f.camera
          from span cross join standing_frames f on f.time >= first and f.time < last
          join descriptions d on d.id = f.description_id left join corrections c on c.id = f.id
          where d.reused_from is null or c.id is not null
          union all
          select story_time, iif(checked = 'owner', 'written by the owner', 'written'), null,
                 title || char(10, 10) || text, e.id, branch, position, null
          from span cross join undropped_entries e on story_time >= first and story_time < last
          where status = 'standing'
          union all
          select story_time, 'held', null, coalesce(title, '') || char(10, 10) || coalesce(text, ''),
                 id, branch, position, null
          from span cross join held on story_time >= first and story_time < last
          where status = 'held' and branch not in (select id from dropped_branches)
          union all
          select time, iif(frame is null, 'noted', 'corrected'), null, text, null, null, position, null
          from span cross join notes n on time >= first and time < last
          where not removed and position = (select max(position) from notes_rows where id = n.id)
          union all
          select min(time), 'no picture', null, coalesce(nullif(reason, ''), fault)
                 || iif(count(*) > 1, ' (' || count(*) || ' times)', ''), null, null, id, camera
          from span cross join camera_faults on time >= first and time < last group by camera, fault, reason
          union all
          select min(time), 'failed', null, step || ': ' || coalesce(reason, '')
                 || iif(count(*) > 1, ' (' || count(*) || ' times)', ''), null, branch, id, null
          from span cross join failures on time >= first and time < last group by step, branch, reason
          order by 1, 7
      last_seen:
        title: When was it last seen?
        description: A name on the roster, or words such as white van. With none, the whole roster.
        hide_sql: true
        sql: |-
          select json_extract(s.value, '$.seen') as time, f.image,
                 json_extract(s.value, '$.name') || ', ' || json_extract(s.value, '$.looks') as what, f.id as frame, f.camera
          from json_each(roster()) s
          left join standing_frames f on f.id = json_extract(s.value, '$.frame')
          where trim(:subject) = '' or folded(json_extract(s.value, '$.name')) = folded(:subject)
          union all
          select f.time, f.image, coalesce(c.text, d.text), f.id, f.camera from (
            select f.time, f.image, f.id, f.camera, f.description_id from standing_frames f
            where f.id in (
              select frame from json_each(matching(:subject, 'frame.described')) j
              cross join descriptions d on d.id = j.value
              where frame not in (select id from corrections)
                and d.id = (select description_id from frames where id = frame)
                and (d.id not in (select json_extract(payload, '$.description') from events
                                  where type = 'description.amended') or has_words(d.text, :subject))
              union all select id from corrections
              where position in (select value from json_each(matching(:subject, 'description.corrected'))))
            order by f.time desc limit 10) f
          join descriptions d on d.id = f.description_id left join corrections c on c.id = f.id
          order by 1 desc
      how_often:
        title: How often did it come?
        description: Visits by any of a kind, a name on the roster and a zone, over the 7 days up to the last visit, or as many as you give.
        hide_sql: true
        sql: |-
          select json_extract(value, '$.what') as what, f.image, f.id as frame
          from json_each(visits_of(:kind, :subject, :zone, day_start(
            local_day((select max("end") from visits)), 1 - coalesce(nullif(trim(:days), ''), 7)))) v
          left join standing_frames f on f.id = json_extract(value, '$.frame') order by v.key
      visits_by_day:
        title: Who came each day?
        description: The visits of each kind, over the 30 days up to the last visit, or as many as you give.
        hide_sql: true
        sql: |-
          select local_day(start) as day, kind, count(*) as visits, round(sum(seconds) / 60, 1) as minutes,
                 max(count) as most_at_once, min(start) as first, max("end") as last, camera
          from visits
          where start >= coalesce(day_start(
            local_day((select max(start) from visits)), 1 - coalesce(nullif(trim(:days), ''), 30)), '')
          group by day, kind, camera order by day desc, visits desc
      cost_by_model:
        title: What did each model cost?
        description: Calls, tokens and US dollars over the 30 days up to the last call, or as many as you give.
        hide_sql: true
        sql: |-
          select model, purpose, count(*) as calls, sum(input_tokens) as input_tokens,
                 sum(output_tokens) as output_tokens, round(avg(seconds), 1) as seconds_a_call,
                 round(sum(cost), 8) as dollars, count(*) - count(cost) as calls_of_unknown_price
          from model_calls
          where time >= coalesce(day_start(
            local_day((select max(time) from model_calls)), 1 - coalesce(nullif(trim(:days), ''), 30)), '')
          group by model, purpose order by dollars desc
      failed:
        title: What failed, and why?
        description: The latest 200 failures of steps, and of the camera, by reason, and any file that was skipped.
        hide_sql: true
        sql: |-
          select max(time) as time, step, reason, count(*) as times, id as event from (
            select * from (select id, time, step, reason from failures order by time desc limit 200)
            union all
            select * from (select id, time, 'camera', reason from camera_faults order by time desc limit 200)
            union all
            select null, null, 'footage', path || ': ' || reason from skipped_footage)
          group by step, reason order by 1 desc
      unsupported:
        title: What did it make up?
        description: The sentences that the checker found unsupported, in the latest 200 drafts.
        hide_sql: true
        sql: |-
          select occurred_at as time, branch,
                 (select body from texts where hash = json_extract(c.value, '$.text."$text"')) as text,
                 (select body from texts where hash = json_extract(c.value, '$.fault."$text"')) as fault, position as event
          from (select * from events where type = 'draft.checked'
                and branch not in (select id from dropped_branches) order by position desc limit 200),
               json_each(payload, '$.claims') c
          where json_extract(c.value, '$.kind') = 'unsupported' order by position desc
