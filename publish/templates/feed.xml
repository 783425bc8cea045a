{% import "evidence.html" as evidence %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.language | replace('_', '-') }}">
<id>{{ id }}</id>
<title>{{ site.title }}</title>
{% if site.tagline %}
<subtitle>{{ site.tagline }}</subtitle>
{% endif %}
<updated>{{ items | map(attribute="0.updated") | max | iso if items else "1970-01-01T00:00:00Z" }}</updated>
<link rel="self" href="{{ site.url }}feed.xml"/>
<link rel="alternate" type="text/html" href="{{ site.url }}index.html"/>
<author><name>{{ site.title }}</name></author>
<generator>Watchbook</generator>
{% for entry, id, earlier in items %}
{% set content %}
{% if entry.photo %}
<p><img src="{{ site.url }}{{ entry.photo | picture_path }}" alt="{{ (entry.body.alt or entry.title) | brief(240) }}"></p>
{% endif %}
{{ evidence.text(entry, earlier, site.url) }}
{% if entry.body.corrected %}
<p>A description that this entry was written from has since been corrected.</p>
{% endif %}
{% if entry.body.renamed %}
<p>The owner has changed a name in this entry.</p>
{% endif %}
{% if entry.body.checked in ("unchecked", "fiction") %}
<p><strong>This entry is {{ entry.body.checked }}.</strong></p>
{% endif %}
{% for what, name, address in entry.credits %}
<p>{{ what }} by <a href="{{ address }}">{{ name }}</a>.</p>
{% endfor %}
{% endset %}
<entry>
<id>{{ id }}</id>
<title>{{ entry.title }}</title>
<link rel="alternate" type="text/html" href="{{ site.url }}{{ entry.path }}"/>
<published>{{ entry.time | iso }}</published>
<updated>{{ entry.updated | iso }}</updated>
{% if entry.is_owners or entry.body.checked == "owner" %}
<author><name>The owner</name></author>
{% elif entry.model %}
<author><name>{{ entry.model | short_name }} (a model)</name></author>
{% endif %}
<content type="html">{{ content | forceescape }}</content>
</entry>
{% endfor %}
</feed>
