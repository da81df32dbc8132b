"""How servers word each kind of error. The patterns describe the kind, as the wording changes between releases."""

_FAILED = r"(?:fail\w*|error|unable|could ?n[o']t|can ?n?[o']t)"
_CALL = r"(?:tool|function)[ _-]?calls?"
_WINDOW = r"(?:context[ _-]?(?:length|size|window|limit)|max(?:imum)?[ _]model[ _]len\w*|max_seq_len|n_ctx)"
ROLE_ORDER = r"roles must alternate|role '?user'? after role '?tool"
_CAP = r"max_(?:completion_|new_|output_)?tokens"

# A message can quote the model's output, which may say anything, so the match that starts first wins. At the same
# place, the kind that is listed first does.
_KINDS = {
    "history": (
        rf"{_FAILED} to parse tool call arguments|invalid tool call arguments",
        r"arguments.{0,40}must be (?:an? )?(?:valid )?json",
        r"unterminated string|expecting (?:value|property name|'.' delimiter)|extra data: line",
    ),
    "template": (
        r"(?<!--)jinja|(?:chat|prompt)[ _]template(?!_kwargs)|template ?(?:error|: )|(?:generate|create) parser",
        rf"{ROLE_ORDER}|system (?:message|role).{{0,30}}(?:beginning|not supported)",
        r"unexpected reasoning effort",
    ),
    "no_tools": (
        r"requires --jinja|tool.choice.{0,20}requires|--(?:enable-auto-tool-choice|tool-call-parser)",
        r"(?:not|n't) support (?:tool|function)|no endpoints found that support tool|unsupported param\w*:? .?tools",
        r"(?:tools?|function)(?: calling| calls?| use)?.? (?:is|are) not (?:supported|enabled)",
    ),
    "mode": (
        r"(?:not|n't) support (?:thinking|reasoning)|reasoning is mandatory",
        r"invalid (?:think|reasoning) (?:value|effort)|think value.{0,30}not supported",
    ),
    "unparsed": (
        rf"{_FAILED}.{{0,12}}(?:pars|extract|decod)\w* (?:\w+ ){{0,3}}?(?:{_CALL}|input at pos|reasoning|output)",
        rf"{_CALL} (?:pars\w+|validation) (?:fail|error)|(?:malformed|invalid)[ _]{_CALL}\b(?! arg| id)",
        r"does not match the expected (?:peg|format)|invalid diff|unexpected empty grammar stack",
        r"tool_use_failed|output_parse_failed|failed to (?:call a function|generate a valid tool)",
        r"model (?:produced|generated) (?:an? )?(?:invalid|malformed|output that)",
        r"harmony ?error|unexpected tokens? (?:remaining|\d+)|while expecting start token|unexpected eos while",
        r"channel marker present|unknown (?:role|channel|recipient): ?(?:<\||assistant|final|analysis|comment|func)",
        r"xml syntax error|expected element type|element <\w+> closed by",
        r"token repeat limit",
    ),
    # A parser's complaint that doesn't say whether it was reading the request or the model's output.
    "garbled": (
        rf"{_FAILED} to (?:parse|unmarshal) (?:json|xml)(?! (?:body|request|schema))",
        r"invalid character '.{1,6}' |unexpected end of json input|cannot unmarshal|(?:invalid|incomplete) utf-8",
    ),
    "shared_cache": (
        r"context size has been exceeded|kv cache is full",
        r"(?:find|no) (?:a |free )?(?:memory slot|space in the kv cache)",
    ),
    "truncated": (r"no user query found",),
    "credit": (r"insufficient[ _](?:quota|credits?|balance|funds)|your current quota|more credits|credit balance",),
    "unavailable": (
        r"rate.?limit|too many requests|tokens per min|server (?:is )?busy|overloaded|queue is full",
        r"(?<!error )loading model|model is (?:still |currently )?loading",
        r"no (?:slot|healthy upstream)|temporarily unavailable",
    ),
    "context_overflow": (
        rf"(?:exceed|longer than|greater than|larger than|overflow|beyond|reached|>=).{{0,60}}{_WINDOW}",
        rf"{_WINDOW}.{{0,40}}(?:exceed|overflow|is only|of only|too small|is full)",
        r"maximum (?:context|prompt|sequence) length|exceed_context_size|requested token count exceeds",
        r"trying to keep the first|tokens to keep from the initial prompt",
        r"(?:prompt|input|conversation)(?: \w+| \(.{0,30}\))? (?:is |was )?too (?:long|large)",
        r"(?:input|prompt) (?:length|token count|tokens).{0,40}exceed|tokens but the model context",
        rf"{_CAP} must be at least 1, got -|`inputs` tokens \+|too large for model",
        r"reduce the length of the (?:messages|input|prompt)",
    ),
    "memory": (
        r"requires more (?:system|gpu) memory|insufficient system resources",
        r"(?:unable to load|failed to load|error loading) model",
    ),
    # Listed for the servers that send these with a 400.
    "outage": (
        r"has crashed|unexpectedly stopped|process has terminated|model (?:was )?(?:un|re)loaded",
        r"out of memory|engine ?(?:dead|core)|error was encountered while running the model",
    ),
    "unknown_model": (
        r"model_not_found|\bmodel:? \S{1,200} (?:does not exist|not found)|model not found",
        r"no models? (?:are |is )?loaded|(?:invalid|unknown|not a valid) model",
    ),
    "auth": (r"(?:invalid|incorrect|missing|no)[ _]api[ _-]?key|unauthori[sz]ed|authentication[ _](?:error|fail)",),
}

ANY_KIND = "|".join(f"(?P<{kind}>{'|'.join(patterns)})" for kind, patterns in _KINDS.items())
WINDOW_SIZE = rf"(?:{_WINDOW}|maximum (?:prompt|allowed) length)\W{{0,3}}(?:is |of |only )*(\d[\d,]*\d)|> (\d+) maximum"
TOKEN_CAP = rf"{_CAP}|(?:output|completion) tokens|(?:in|for) the (?:completion|output)|requested token count"
