title: Watchbook
description: >-
  Everything that this diary saw, asked and wrote. The tables events and texts are the truth; the rest is
  projected from them. Start with the queries and views, which show text in place.
databases:
  diary:
    tables:
      events:
        description: The log as stored. Free text is named by hash; events_with_text shows it in place.
        sort_desc: position
        facets: [type, branch]
      texts:
        description: Each piece of free text, once. An empty body is the tombstone of an erased text.
      events_with_text:
        description: The log, with each payload's text in place.
      entries:
        description: Every revision of every entry, on the branch that wrote it. The id is its number.
      frames:
        description: Every keyframe. Only the chosen ones are described and told.
      descriptions:
        description: What the vision model said of each frame.
      model_calls:
        description: Each call to a model, with its tokens, seconds and cost in US dollars.
      failures:
        description: Each job that was not done, and why.
    queries:
      journal:
        title: The journal, newest first, on every branch
        sql: |-
          select e.id as number, e.branch, e.story_time as time, coalesce(f.image, e.image) as image,
                 e.title, e.text, r.mood
          from entries e
          left join reflections r on r.id = e.position and r.branch = e.branch
          left join frames f on f.id = coalesce(r.photo, e.photo) and not f.withdrawn
          where e.position not in (select id from withdrawn_entries)
            and e.position = (select max(position) from entries_rows where id = e.id and branch = e.branch)
          order by e.story_time desc
      seen:
        title: What the camera saw, newest first
        sql: |-
          select f.id as frame, f.time, f.image, f.role, coalesce(c.text, d.text) as description, d.reused_from
          from frames f
          join descriptions d on d.id = f.description_id
          left join corrections c on c.id = f.id
          where not f.withdrawn
          order by f.time desc
      cost_by_model:
        title: Calls, tokens and cost by model
        sql: |-
          select model, purpose, count(*) as calls, sum(input_tokens) as input_tokens,
                 sum(output_tokens) as output_tokens, round(sum(seconds)) as seconds,
                 round(sum(cost), 4) as dollars, count(*) - count(cost) as calls_of_unknown_price
          from model_calls
          group by model, purpose
