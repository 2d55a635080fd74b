{# A macro for each block. Every {{ value }} comes out as a Typst literal. #}
{% macro text(spans) %}({% for span in spans %}{% if span.link in anchors %}to({{ span.link }}, {% endif %}{% if span.bold %}strong({% endif %}{% if span.italic %}emph({% endif %}{{ span.text }}{% if span.italic %}){% endif %}{% if span.bold %}){% endif %}{% if span.link in anchors %}){% endif %}, {% endfor %}[],).join(){% endmacro %}
{% macro inside(blocks) %}({% for each in blocks %}{{ block(each) }}, {% endfor %}[],).join(){% endmacro %}
{% macro list(values) %}({% for value in values %}{{ value }}, {% endfor %}){% endmacro %}
{% macro heading(it) %}head({{ it.level }}, {{ it.text }}, {{ it.anchor }}, {{ it.tag }}){% endmacro %}
{% macro paragraph(it) %}para({{ it.style }}, {{ it.leads }}, {{ list(it.anchors | select) }}, {{ text(it.text) }}){% endmacro %}
{% macro bullets(it) %}bullets({{ it.start }}, {% for item in it.items %}{{ inside(item) }}, {% endfor %}){% endmacro %}
{% macro table(it) %}rows({{ it.align }}, {{ list(it.header) }}, {{ it | letters }}, {{ list(it | widest) }}, {{ list(it | narrowest) }}, {% for row in it.rows %}{% for cell in row %}{{ text(cell) }}, {% endfor %}{% endfor %}){% endmacro %}
{% macro callout(it) %}callout({{ it.sort }}, {{ it.title }}, {{ it | letters }}, {{ inside(it.blocks) }}){% endmacro %}
{% macro statblock(it) %}statblock({{ it.title }}, {{ it.subtitle }}, {{ it.anchor }}, {{ it | letters }}, ({% for stat in it.stats %}{{ list(stat) }}, {% endfor %}), {{ inside(it.blocks) }}){% endmacro %}
{% macro chart(it) %}chart({{ it.title }}, {% for bar in it.bars %}({{ bar.label }}, {{ bar.lengths[0] }}, {{ bar.values[0] }}), {% endfor %}){% endmacro %}
{% macro tracker(it) %}tracker({{ it.label }}, {{ it.boxes }}, {{ it.filled }}, {{ it.note }}){% endmacro %}
{% macro fields(it) %}fields({% for field in it.fields %}{{ list(field) }}, {% endfor %}){% endmacro %}
{% macro group(it) %}({{ it.title }}, {{ it.tag }}, ({% for each in it.blocks %}({{ block(each) }}, {{ each.leads | default(false) }}), {% endfor %})){% endmacro %}
{% macro index(it) %}index({{ it.title }}, {% for entry in it.entries %}{{ list(entry) }}, {% endfor %}){% endmacro %}
{% macro block(it) %}{{ {"heading": heading, "paragraph": paragraph, "bullets": bullets, "table": table, "callout": callout, "statblock": statblock, "chart": chart, "tracker": tracker, "fields": fields, "group": group, "index": index}[it | block_name](it) }}{% endmacro %}
