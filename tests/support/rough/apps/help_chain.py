"""A simulated help centre: a RAG chain whose model repeats the best page that it is shown."""

import re
from operator import itemgetter

from langchain_core.documents import Document
from langchain_core.language_models import SimpleChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnablePassthrough

PAGES = {
    "refunds": "Refunds reach your card within 5 working days.",
    "delivery": "Standard delivery costs 4.50 and takes 3 days.",
    "returns": "Returns are free for 30 days after delivery.",
    "collection": "A collection point keeps your parcel for 10 days.",
}


class PageSearch(BaseRetriever):
    def _get_relevant_documents(self, query, **_):
        words = set(re.findall(r"\w+", query.lower()))
        best = sorted(PAGES, key=lambda topic: topic not in words)[:2]
        return [Document(PAGES[topic], metadata={"source": f"{topic}.md"}) for topic in best]


class Quoter(SimpleChatModel):
    _llm_type = property(lambda _: "simulated")

    def _call(self, messages, *_, **__):
        return messages[0].text.splitlines()[1]


def _pages(state):
    return "\n".join(page.page_content for page in state["context"])


prompt = ChatPromptTemplate([("system", "Answer from these:\n{pages}"), ("user", "{question}")])
chain = RunnablePassthrough.assign(context=itemgetter("question") | PageSearch()).assign(
    answer=RunnablePassthrough.assign(pages=_pages) | prompt | Quoter() | StrOutputParser()
)
