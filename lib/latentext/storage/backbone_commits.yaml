# The commit that a name without @REVISION stands for, so that results do not move with the Hub.
HuggingFaceTB/SmolLM2-135M: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
HuggingFaceTB/SmolLM2-360M: f8027fd0eaeea54caa13c31d31b9fdc459c38b49
HuggingFaceTB/SmolLM2-360M-Instruct: a10cc1512eabd3dde888204e902eca88bddb4951
distilbert/distilbert-base-multilingual-cased: 45c032ab32cc946ad88a166f7cb282f58c753c2e
distilbert/distilbert-base-uncased: 12040accade4e8a0f71eabdb258fecc2e7e948be
distilbert/distilbert-base-uncased-finetuned-sst-2-english: 714eb0fa89d2f80546fda750413ed43d93601a13
distilbert/distilgpt2: 2290a62682d06624634c1f46a6ad5be0f47f38aa
google-bert/bert-base-cased: cd5ef92a9fb2f889e972770a36d4ed042daf221e
google-bert/bert-base-multilingual-cased: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
google-bert/bert-base-uncased: 86b5e0934494bd15c9632b12f734a8a67f723594
google-bert/bert-large-uncased: 6da4b6a26a1877e173fca3225479512db81a5e5b
openai-community/gpt2: 607a30d783dfa663caf39e06633721c8d4cfcd7e
openai-community/openai-gpt: 1e0d4f3028acbffb47fe933cea64619c5ec1a002
sentence-transformers/LaBSE: 836121a0533e5664b21c7aacc5d22951f2b8b25b
sentence-transformers/all-MiniLM-L6-v2: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
sentence-transformers/all-mpnet-base-v2: e8c3b32edf5434bc2275fc9bab85f82640a19130
sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
sentence-transformers/sentence-t5-base: fc5d4628481afbbaaacd7af6bb07cf9d3865f781
unitary/toxic-bert: 4d6c22e74ba2fdd26bc4f7238f50766b045a0d94

# As several public projects name them. We have not loaded these.
TinyLlama/TinyLlama-1.1B-intermediate-step-1431k-3T: 59f6f375b26bde864a6ca194a9a3044570490064
huggyllama/llama-7b: 4782ad278652c7c71b72204d462d6d01eaaf7549

# No commit is known to us. A run records the one that it gets.
Elron/bleurt-base-512: null
