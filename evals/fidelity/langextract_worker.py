"""Runs in LangExtract's own environment: reads a job on stdin, then answers each further line with one line.

It follows LangExtract's README: the OpenAI provider for a compatible server, verbatim examples, an output schema for
an attribute with a closed set of values, and only those extractions that are grounded in the text.
"""

import json
import sys

import langextract as lx  # type: ignore[import-not-found]

# Enough for any row's answer several times over. A small model may otherwise repeat itself to the end of its context.
MOST_EXTRACTIONS, MOST_TOKENS = 3, 400


def main() -> None:
    job = json.loads(sys.stdin.readline())
    examples = [
        lx.data.ExampleData(
            text=text, extractions=[lx.data.Extraction("reply", answer, attributes={"commitment": commitment})]
        )
        for text, answer, commitment in job["examples"]
    ]
    item = lx.schema.extraction_item_schema(
        "reply", attributes={"commitment": {"type": "string", "enum": job["labels"]}}
    )
    schema = lx.schema.extractions_schema(item)
    schema["properties"]["extractions"] |= {"minItems": 1, "maxItems": MOST_EXTRACTIONS}
    server = {"base_url": job["url"], "api_key": job["key"], "temperature": 0, "max_output_tokens": MOST_TOKENS}
    for line in sys.stdin:
        result = lx.extract(
            text_or_documents=json.loads(line),
            prompt_description=job["prompt"],
            examples=examples,
            config=lx.factory.ModelConfig(model_id="local", provider="openai", provider_kwargs=server),
            output_schema=schema,
            prompt_validation_level=lx.prompt_validation.PromptValidationLevel.ERROR,
            show_progress=False,
        )
        print(json.dumps([e.attributes["commitment"] for e in result.extractions if e.char_interval]), flush=True)


if __name__ == "__main__":
    main()
