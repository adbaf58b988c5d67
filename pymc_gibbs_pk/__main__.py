"""Fit the NGG to the aerobic Naegleria library."""

import arviz as az
import pymc as pm

import pymc_gibbs_pk as gpk


def main() -> None:
    genes = gpk.datasets.naegleria("aerobic")
    with pm.Model():
        prior = gpk.NGG(
            alpha=pm.Beta("alpha", 2, 2),
            delta=pm.LogNormal("delta", 0, 2),
            gamma=pm.LogNormal("gamma", 0, 2),
        )
        gpk.BlockSizes("genes", prior, observed=genes)
        pm.Deterministic("beta", prior.beta)
        pm.Deterministic("p_new", prior.discovery_probability(genes.n, genes.k))
        idata = pm.sample(chains=4, target_accept=0.95, random_seed=1)

    print(az.summary(idata, var_names=["alpha", "beta", "p_new"], round_to=3).to_string())
    print("divergences:", int(idata["sample_stats"]["diverging"].sum()))


if __name__ == "__main__":
    main()
