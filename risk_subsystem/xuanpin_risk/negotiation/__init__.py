"""The AutoGen team, which turns a judgement into actions at today's figures."""
