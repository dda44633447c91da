"""Recognises a trained model's actions: the EDMM network, the joint network and the fusion head."""
