{# The first phase's parameters, as CANN's generator writes them. #}
{% macro first_phase(op) %}
aclnnStatus aclnn{{ op.op_type }}GetWorkspaceSize(
{% for input in op.inputs %}
    const aclTensor* {{ input.name }},
{% endfor %}
{% for attribute in op.attributes %}
    {{ attribute.spelling.aclnn }} {{ attribute.name }},
{% endfor %}
{% for output in op.outputs %}
    const aclTensor* {{ output.name }},
{% endfor %}
    uint64_t* workspaceSize,
    aclOpExecutor** executor)
{%- endmacro %}

{% macro second_phase(op) %}
aclnnStatus aclnn{{ op.op_type }}(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
{%- endmacro %}
