watchbookEntries({{ path | script_data }}, [
{% for each in entries %}
{{ [each.path, findable.title(each), each.time | day("long"), findable.text(each)] | script_data }},
{% endfor %}
]);
