watchbookEntries({{ path | script_data }}, [
{% for each in entries %}
{{ [each.path, each.title, each.time | day("long"), each | searchable] | script_data }},
{% endfor %}
]);
