"""A LangGraph agent with memory: python examples/langgraph_agent.py FOLDER PROVIDER:MODEL

The checkpointer keeps the thread, and memkeeper what outlasts it. Type a message a line.
Needs: pip install '.[langgraph]' langgraph-checkpoint-sqlite langmem orjson
"""

import sys

from langchain_core.messages import RemoveMessage, SystemMessage, convert_to_openai_messages
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langmem import create_manage_memory_tool, create_search_memory_tool

from memkeeper import Memory
from memkeeper.hosts.langgraph import WORKSPACE, MemkeeperStore


def build_graph(model, memory, checkpointer, kept_turns=10):
    tools = [create_manage_memory_tool(("memories",)), create_search_memory_tool(WORKSPACE)]

    def trim(state):
        """Flush first: if that fails, no message is dropped."""
        messages = state["messages"]
        turns = [number for number, message in enumerate(messages) if message.type == "human"]
        if len(turns) <= kept_turns:
            return {}
        leaving = messages[: turns[-kept_turns]]
        memory.flush(convert_to_openai_messages(leaving))
        return {"messages": [RemoveMessage(message.id) for message in leaving]}

    def answer(state):
        asked = next(m.text for m in reversed(state["messages"]) if m.type == "human")
        system = SystemMessage(f"You are a helpful assistant.\n{memory.context(asked).text}")
        return {"messages": [model.bind_tools(tools).invoke([system, *state["messages"]])]}

    graph = StateGraph(MessagesState)
    graph.add_node(trim).add_node(answer).add_node("tools", ToolNode(tools))
    graph.add_edge(START, "trim").add_edge("trim", "answer").add_edge("tools", "answer")
    graph.add_conditional_edges("answer", tools_condition)
    return graph.compile(checkpointer=checkpointer, store=MemkeeperStore(memory))


if __name__ == "__main__":
    from langchain.chat_models import init_chat_model

    folder, model_name = sys.argv[1:]
    Memory.init(folder)
    with Memory(folder) as memory, SqliteSaver.from_conn_string("threads.sqlite") as checkpointer:
        agent = build_graph(init_chat_model(model_name), memory, checkpointer)
        for line in filter(None, map(str.strip, sys.stdin)):
            state = agent.invoke({"messages": [line]}, {"configurable": {"thread_id": "example"}})
            print(state["messages"][-1].text)
