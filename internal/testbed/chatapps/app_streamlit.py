import time

import streamlit as st

import reply

st.title("Team assistant")
messages = st.session_state.setdefault("messages", [])
for role, content in messages:
    st.chat_message(role).markdown(content)
if prompt := st.chat_input("What is up?"):
    st.chat_message("user").markdown(prompt)
    with st.chat_message("assistant"):
        if "CSV" in prompt:
            answer = "Here is your file."
            st.markdown(answer)
            st.download_button("Download out.csv", "a,b\n1,2\n", "out.csv")
        elif "IMAGE" in prompt:
            answer = "Here is your picture."
            st.markdown(answer)
            st.image(reply.picture())
        elif "TOOL" in prompt:
            st.markdown("Let me look that up.")
            with st.status("Used tool search"):
                st.write("query=tides")
                time.sleep(1)
            answer = "The real answer is 42."
        else:
            answer = st.write_stream(reply.stream(prompt))
    if "TOOL" in prompt:
        time.sleep(1)
        st.chat_message("assistant").markdown(answer)
    messages += [("user", prompt), ("assistant", answer)]
