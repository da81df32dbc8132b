"""The chat client, and what each model server does.

    async with connect(url, Settings(model="qwen", mode="instruct")) as client:    # client.py
        checkup = await examine(client, needed_context=16_384)                     # doctor.py
        chat = client.conversation(system_prompt, tools, seed=1)                   # conversation.py
        chat.add_user(task)
        reply = await chat.ask(max_tokens=4096)
        chat.add_reply(reply)

`settings.py` imports nothing heavy. The types that are stored with a run live in `playproof.records.chat`.
"""
